-- How the clock was set when each deadline was, as the JSON of a clock.Setting.
ALTER TABLE judge_verdicts ADD COLUMN clock TEXT;
ALTER TABLE channel_pairings ADD COLUMN code_clock TEXT;
