"""The backtracker on an OpenCL device. docs/internals/devices.md explains the method."""
