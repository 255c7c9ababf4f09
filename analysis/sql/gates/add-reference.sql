-- Keeps what the run $run answered to the cases that it shares with this one, for the gates in $gates.
INSERT INTO reference_values
SELECT gate, $run, after_id, value
FROM gate_values('before_cases') AS v
JOIN readings AS r USING (gate)
JOIN case_pairs AS p ON p.suite = r.suite AND p.backend = r.backend AND p.scale IS NULL AND p.before_id = v.case_id
WHERE state = 'paired' AND NOT erred AND list_contains($gates::JSON::VARCHAR[], gate);
