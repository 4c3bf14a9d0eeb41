"""Still lifes, rendered from spectra as a camera would record them."""
