"""The recorder sends each round to three of its ten clients."""
