"""Long CSV tables of numbers, as recorders write them and as people save them again."""
