"""The forms that other libraries call. None of those libraries is needed to import this."""
