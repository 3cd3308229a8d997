"""Each example starts a Retinue of its own, and uses it over REST. A script plays the model."""
