;;; end-to-end.el --- Drive a real server through dice-mode -*- lexical-binding: t -*-

;;; Commentary:

;; DICE=/path/to/dice PROGRAMS=/path/to/programs emacs -Q --batch -l editors/emacs/test/end-to-end.el

;;; Code:

(require 'ert)
(require 'eglot)
(add-to-list 'load-path (expand-file-name ".." (file-name-directory load-file-name)))
(require 'dice-mode)

(setq dice-server-path (getenv "DICE"))

(defun dice-test--with-file (before after body)
  "Call BODY in a served buffer that holds BEFORE, the cursor, and AFTER."
  (let ((folder (make-temp-file "dice" t)))
    (with-current-buffer (find-file (expand-file-name "a.dice" folder))
      (insert before)
      (save-excursion (insert after))
      (apply #'eglot (eglot--guess-contact))
      (unwind-protect (funcall body)
        (eglot-shutdown (eglot-current-server))
        (delete-directory folder t)))))

(defun dice-test--wait-for (condition)
  "Wait until CONDITION returns non-nil."
  (with-timeout (20 (ert-fail "Timed out"))
    (while (not (funcall condition))
      (accept-process-output nil 0.05))))

(ert-deftest dice-completes-a-modifier-and-spares-the-rest-of-the-line ()
  (dice-test--with-file
   "1 + 4d6k" " + 3"
   (lambda ()
     (let* ((offered nil)
            (completion-in-region-function
             (lambda (start end table predicate)
               (setq offered (all-completions (buffer-substring start end) table predicate))
               (let ((choice (car (member "4d6kl" offered))))
                 (delete-region start end)
                 (insert choice)
                 (funcall (plist-get completion-extra-properties :exit-function) choice 'finished)))))
       (completion-at-point)
       (should (member "4d6kh" offered))
       (should (equal (buffer-string) "1 + 4d6kl + 3"))))))

(ert-deftest dice-refreshes-hints-for-a-new-dialect ()
  (dice-test--with-file
   "3d8>12" "\n"
   (lambda ()
     (let ((hinted (lambda (words)
                     ;; Redisplay would do this.
                     (jit-lock-fontify-now)
                     (seq-some (lambda (overlay)
                                 (string-search words (concat (overlay-get overlay 'before-string)
                                                              (overlay-get overlay 'after-string))))
                               (overlays-in (point-min) (point-max))))))
       (let ((noninteractive nil))
         (font-lock-mode))
       (dice-test--wait-for (lambda () (funcall hinted "mean 0")))
       (unwind-protect
           (progn (setopt dice-dialect "rollem")
                  (dice-test--wait-for (lambda () (funcall hinted "% true"))))
         (setopt dice-dialect "standard"))))))

(defun dice-test--programs ()
  "The files that editors/test/write-programs wrote."
  (let ((files (directory-files (getenv "PROGRAMS") t "\\.dice\\'")))
    (should files)
    files))

(defmacro dice-test--with-text (text &rest body)
  "Run BODY at the start of a buffer in `dice-mode' that holds TEXT."
  (declare (indent 1))
  `(with-temp-buffer
     (insert ,text)
     (dice-mode)
     (goto-char (point-min))
     ,@body))

(defun dice-test--read (file)
  "The text of FILE."
  (with-temp-buffer
    (insert-file-contents file)
    (buffer-string)))

(ert-deftest dice-indents-as-the-formatter-does ()
  (dolist (original (mapcar #'dice-test--read (dice-test--programs)))
    (dice-test--with-text (replace-regexp-in-string "^ +" "" original)
      (indent-region (point-min) (point-max))
      (should (equal (buffer-string) original)))
    (dice-test--with-text (replace-regexp-in-string "^ +" "     " original)
      (while (not (eobp))
        (unless (eolp) (indent-according-to-mode))
        (forward-line))
      (should (equal (buffer-string) original)))))

(ert-deftest dice-indents-a-program-as-it-is-typed ()
  (dolist (original (mapcar #'dice-test--read (dice-test--programs)))
    (dice-test--with-text ""
      (dolist (line (butlast (split-string original "\n")))
        (insert (string-trim-left line))
        (newline 1 t))
      ;; Until the next line is typed, nothing tells that a comment lies inside a statement.
      (let ((code (lambda (text) (replace-regexp-in-string "^ *//" "//" text))))
        (should (equal (funcall code (buffer-string)) (funcall code original)))))))

(ert-deftest dice-indents-past-an-inline-roll-in-any-dialect ()
  (dice-test--with-text "  [[1d6]]"
    (indent-region (point-min) (point-max))
    (should (equal (buffer-string) "[[1d6]]"))))

(ert-deftest dice-leaves-the-inside-of-a-comment-as-it-is ()
  (let ((text "if true do\n  /* do\n       ( */\n  @x := d6 [do\n end]\nend\n"))
    (dice-test--with-text text
      (indent-region (point-min) (point-max))
      (should (equal (buffer-string) text)))))

(ert-deftest dice-colours-every-word-of-a-program ()
  (dolist (file (dice-test--programs))
    (dice-test--with-text (dice-test--read file)
      (font-lock-ensure)
      ;; These dialects allow loose words after a roll.
      (unless (save-excursion (re-search-forward "dialect roll\\(em\\|20\\)" nil t))
        (while (re-search-forward (rx alnum) nil t)
          (ert-info ((thing-at-point 'line t))
            (should (get-text-property (1- (point)) 'face))))
        (should (equal (syntax-ppss-depth (syntax-ppss (point-max))) 0)))
      (should-not (syntax-ppss-context (syntax-ppss (point-max)))))))

(ert-deftest dice-colours-the-fine-points ()
  (pcase-dolist (`(,text ,part ,face)
                 '(("while raging: 2d6" "while raging" font-lock-function-name-face)
                   ("1\nelse: 3" "else" font-lock-function-name-face)
                   ("table(d6,\n  else: 3)" "else" font-lock-keyword-face)
                   ("While True DO End" "DO" font-lock-keyword-face)
                   ("While True DO End" "True" font-lock-constant-face)
                   ("@end += 1" "@end" font-lock-variable-name-face)
                   ("[[1d20+@{str|max}]]" "1d20" font-lock-type-face)
                   ("[[1d20+@{str|max}]]" "max" font-lock-variable-name-face)
                   ("1d20+@abilities.mod" "mod" font-lock-variable-name-face)
                   ("3W6" "3W6" font-lock-type-face)
                   ("deal(2, d52)" "deal" font-lock-builtin-face)
                   ("set_size(5d6)" "set_size" font-lock-builtin-face)
                   ("for @i in d6>=5..d8 do end" ".." nil)
                   ("for @i in 1..23 do end" "23" font-lock-constant-face)
                   ("\"a \\\" // 6# [b\" + d6" "\"a \\\" // 6# [b\"" font-lock-string-face)
                   ("\"a \\\" // 6# [b\" + d6" "d6" font-lock-type-face)
                   ("\"a\\\\\" + d6" "d6" font-lock-type-face)
                   ("\"open\nd6" "d6" font-lock-type-face)
                   ("\"open\\\nd6" "d6" font-lock-type-face)
                   ("d4 [6\" blade] + d6 // \"" "d6" font-lock-type-face)
                   ("// a \"quote\n6#d6" "d6" font-lock-type-face)))
    (dice-test--with-text text
      (font-lock-ensure)
      (search-forward part)
      (ert-info (text)
        (should-not (text-property-not-all (match-beginning 0) (match-end 0) 'face face))))))

(ert-run-tests-batch-and-exit)
;;; end-to-end.el ends here
