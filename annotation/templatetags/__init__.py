"""Tags for the parts of other apps' pages that are about annotating."""
