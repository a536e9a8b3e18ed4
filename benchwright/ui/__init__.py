"""What every page shares: the side bar, forms, pages of rows and Markdown."""
