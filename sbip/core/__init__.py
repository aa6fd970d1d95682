"""What every part shares: values, errors, files and logs."""
