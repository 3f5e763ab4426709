"""Rows that give each other away: the context or tests of one show what the fix of another wrote."""
