"""Making a release of a published benchmark."""
