-- The test's work grows with the number of distinct differences. Those of shares are few, but times and sizes hardly
-- repeat, so a difference above 1 keeps three significant digits, and a smaller one nine decimals.
CREATE OR REPLACE MACRO tested_difference(difference) AS
  round(difference, if(abs(difference) > 1, 2 - floor(log10(greatest(abs(difference), 1)))::INTEGER, 9));
