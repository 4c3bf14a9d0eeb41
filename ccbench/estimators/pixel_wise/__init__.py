"""The U-Net estimators of a light map, and what every estimator of a map shares."""
