"""Answering a row with mini-swe-agent, which is an optional extra."""
