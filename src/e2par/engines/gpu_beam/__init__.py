"""The beam search on an OpenCL device."""
