"""The pages that shoppers see. They set no cookie: language and market travel in the URL."""
