"""Example shops on loopback, and an installation filled from them."""
