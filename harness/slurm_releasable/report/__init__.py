"""What a run looked like, for a terminal, a program, a spreadsheet or a browser."""
