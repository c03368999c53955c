"""What examples/demo runs after building: two tills, one server and the same bad network."""
