"""Mail: invitations come in from files, a Maildir or IMAP, and leave by SMTP or as drafts."""
