"""The study file. It puts the settings of the features and experiments together, reads them and checks them."""
