"""What move modes are made of: a body, and the ways to steer it and move it through a level."""
