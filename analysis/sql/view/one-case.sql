-- The records of the case $id, as the table that stored-cases.sql and outcomes.sql read.
CREATE OR REPLACE TABLE cases AS FROM stored WHERE case_id = $id;
