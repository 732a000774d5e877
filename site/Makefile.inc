# What a site installs beside the libraries.
