"""Clicks, rates, budgets and statements."""
