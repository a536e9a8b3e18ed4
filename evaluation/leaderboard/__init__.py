"""Tables of scores, their intervals, and the answers behind them."""
