"""Works out which command or class each flag and key is for, and so makes references of them."""
