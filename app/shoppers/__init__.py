"""What shoppers leave with us: price alerts and reports."""
