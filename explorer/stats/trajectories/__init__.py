"""Each subject's smooth path through a few noisy visits, with its band and a forecast."""
