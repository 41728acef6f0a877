"""One module for each wire format. Nothing else imports a vendor's SDK."""
