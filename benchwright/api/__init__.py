"""What every API route shares: permissions, errors, pages of rows and the schema."""
