"""String kernels."""
