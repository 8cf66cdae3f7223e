"""What texts say, with no training: their sentiment, their topics, and a report of both."""
