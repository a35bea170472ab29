"""What each annotation does to a real request. test_annotations.py runs the cases."""
