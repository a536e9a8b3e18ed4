"""The `audit` stage, which runs the checks on every reference, slow ones too."""
