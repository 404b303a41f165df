"""Notifications to owners, through Apprise."""
