"""The backtracker on an OpenCL device. docs/gpu.md explains the method."""
