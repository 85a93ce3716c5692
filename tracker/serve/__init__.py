"""What keeps running: the scheduler, the web server and Datasette."""
