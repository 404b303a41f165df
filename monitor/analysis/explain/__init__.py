"""Why a gap changed, from counts alone."""
