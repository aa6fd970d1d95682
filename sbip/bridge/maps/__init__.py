"""Height maps from the network: their messages, their poses, and the process that reads them."""
