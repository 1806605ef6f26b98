"""Tests that start real Spark or a server, on loopback. `make test-live` runs them."""
