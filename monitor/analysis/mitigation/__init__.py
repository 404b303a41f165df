"""What a fix would cost. It advises, and never changes a live decision."""
