-- The id that a case of this content has in the run. Of equal cases, the one that kept its id.
SELECT case_id AS id FROM stored WHERE suite = $suite AND digest = $digest::VARCHAR ORDER BY case_id <> $id, case_id LIMIT 1;
