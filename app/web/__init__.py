"""The shop, the portal, the admin and the API: thin views over the domain packages."""
