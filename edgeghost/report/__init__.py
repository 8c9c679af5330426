"""Results as terminal tables, charts and one HTML file."""
