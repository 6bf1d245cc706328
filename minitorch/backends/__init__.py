"""What can stand behind the device "cuda": CuPy on a GPU, or the simulator on any machine."""
