"""What a helping model is asked, and how its replies are checked: a module for each kind of suggestion."""
