"""Tags and dependency trees, from UDPipe models trained on Universal Dependencies."""
