"""One declaration of a stage, from which its page, API route and command are made."""
