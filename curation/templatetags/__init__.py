"""What templates of any app need to know of curation."""
