"""Cases, the judge, batch runs, stored results, statistics and tuning."""
