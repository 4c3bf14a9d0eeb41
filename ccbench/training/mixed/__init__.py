"""How the estimators of a light map learn, on made scenes and on real maps."""
