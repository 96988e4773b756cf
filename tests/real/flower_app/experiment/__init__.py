"""Federated averaging of a neural network on handwritten digits, or of clients that sleep."""
