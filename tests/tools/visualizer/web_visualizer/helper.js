window.HELPER = "Drawn: ";
