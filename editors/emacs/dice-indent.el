;;; dice-indent.el --- Indentation for dice notation -*- lexical-binding: t -*-

;; SPDX-License-Identifier: MIT OR Apache-2.0

;;; Commentary:

;; Indents as `dice fmt' does, but from tokens alone, so that a program need not be finished.
;;
;; A stack holds the blocks, tables and other brackets that are open, each with the level of its lines.
;; A line goes in one more if it continues a statement or a row, and back one if it closes something:
;;
;;   if d6 > 3 do          `do' opens a block
;;     @x := if @y then 1
;;       else 2            this `else' has a `then', so it continues the statement
;;   else                  this one has none, so it belongs to the block
;;
;; `indent.lua' does the same for Neovim.

;;; Code:

(require 'cl-lib)

(defconst dice--indent-width 2)

(rx-define dice--label (seq (any alpha "_") (* (any alnum "_ \t-"))))
(rx-define dice--open-text (seq "\"" (* (or (not (any "\"\\\n")) (seq "\\" nonl)))))

(defconst dice--joining-words '("then" "in" "and" "or"))
(defconst dice--header-words '("if" "while" "for"))
(defconst dice--leading-words '("not" "let" "var" "def" "input" "given" "dialect" "order"))

(cl-defstruct (dice--frame (:constructor dice--frame (kind level)) (:copier nil))
  (kind nil :documentation "`program', `block', `table' or `bracket'.")
  level
  (expects 'statement :documentation "`statement' (in a table, a row), `operand' or `operator'.")
  (statement-level 0 :documentation "The level of the line on which the latest statement starts.")
  (thens 0 :documentation "How many wait for an `else'.")
  (has-header nil :documentation "Whether the statement has a word that takes `do'."))

(defun dice--read-token ()
  "Move over a token.
Return a word or punctuation as a string, and else `operand', `operator', or
`table' for that word with its bracket."
  (let ((token (cond ((looking-at (rx (or (seq dice--label ":") (seq (+ digit) "#")))) 'operator)
                     ((looking-at (rx (or (seq dice--open-text (? "\""))
                                          (seq "@" (* (any alnum "_")))
                                          "d%"
                                          (+ (any digit "!")))))
                      'operand)
                     ((looking-at (rx "table" (* blank) "(")) 'table)
                     ((looking-at (rx (or (+ (any alnum "_")) (any "(){};,"))))
                      (downcase (match-string-no-properties 0)))
                     ((looking-at (rx anychar)) 'operator))))
    (goto-char (match-end 0))
    token))

(defun dice--end-statement (frame)
  "Make FRAME expect a new statement."
  (setf (dice--frame-expects frame) 'statement
        (dice--frame-thens frame) 0
        (dice--frame-has-header frame) nil))

(defun dice--continues-p (frame token)
  "Whether TOKEN carries on a statement of FRAME that could have ended."
  (or (member token dice--joining-words)
      (and (equal token "else") (> (dice--frame-thens frame) 0))
      (and (equal token "do") (dice--frame-has-header frame))))

(defun dice--closes-p (frame token)
  "Whether TOKEN ends FRAME, or an arm of it."
  (pcase (dice--frame-kind frame)
    ((or 'bracket 'table) (member token '(")" "}")))
    ('block (or (equal token "end") (and (equal token "else") (= (dice--frame-thens frame) 0))))))

(defun dice--begins-description-p (frame token)
  "Whether TOKEN, after a space in FRAME, begins the loose words of `rollem'."
  (and (eq (dice--frame-kind frame) 'program)
       (eq (dice--frame-expects frame) 'operator)
       (stringp token)
       (string-match-p (rx bos (not (any "x(){};,"))) token)
       (not (dice--continues-p frame token))))

(defun dice--breaks-before-p (frame token)
  "Whether the line break before TOKEN ends a statement of FRAME."
  (and (eq (dice--frame-expects frame) 'operator)
       (pcase (dice--frame-kind frame)
         ('table (dice--closes-p frame token))
         ((or 'program 'block) (not (dice--continues-p frame token))))))

(defun dice--inner-level (frame)
  "The level of a line that does not close FRAME."
  (let ((is-continued (not (or (eq (dice--frame-kind frame) 'bracket)
                               (eq (dice--frame-expects frame) 'statement)))))
    (+ (dice--frame-level frame) (if is-continued 1 0))))

(defun dice--take (frames token level)
  "Return FRAMES as they are after TOKEN, which ends at point on a line at LEVEL."
  (let ((frame (car frames)))
    (when (eq (dice--frame-expects frame) 'statement)
      (setf (dice--frame-statement-level frame) level))
    (cond ((dice--closes-p frame token)
           (if (and (equal token "else") (not (looking-at-p (rx (+ blank) "if" symbol-end))))
               (dice--end-statement frame)
             (pop frames)
             (setf (dice--frame-expects (car frames)) (if (equal token "else") 'operand 'operator))))
          ((member token '("(" "{")) (push (dice--frame 'bracket (1+ (dice--frame-level frame))) frames))
          ((eq token 'table) (push (dice--frame 'table (1+ level)) frames))
          ((equal token "do")
           ;; After a condition, which may run over several lines, the block belongs to the statement.
           (let ((is-after-condition (eq (dice--frame-expects frame) 'operator)))
             (push (dice--frame 'block (1+ (if is-after-condition (dice--frame-statement-level frame) level)))
                   frames)))
          ((or (equal token ";") (and (equal token ",") (eq (dice--frame-kind frame) 'table)))
           (dice--end-statement frame))
          ((member token '("then" "else"))
           (setf (dice--frame-expects frame) 'operand
                 (dice--frame-thens frame) (max 0 (+ (dice--frame-thens frame) (if (equal token "then") 1 -1)))))
          ((member token dice--header-words)
           (setf (dice--frame-expects frame) 'operand
                 (dice--frame-has-header frame) t))
          ((or (member token '(operator "x" ","))
               (member token dice--joining-words)
               (member token dice--leading-words))
           (setf (dice--frame-expects frame) 'operand))
          (t (setf (dice--frame-expects frame) 'operator)))
    frames))

(defun dice--skip-to-token ()
  "Move over space and comments.
Return the starts of the lines passed that are not in a comment, last first."
  (let ((starts (and (bobp) (list (point)))))
    (while (progn (skip-chars-forward " \t\r\u00a0")
                  (looking-at-p (rx (or "\n" "#" "//" "/*" "["))))
      ;; Two square brackets open an inline roll, which is no comment.
      (let ((before (point)))
        (unless (eolp) (forward-comment 1))
        (when (= (point) before) (forward-char)))
      (when (bolp)
        (push (point) starts)))
    starts))

(defun dice--has-formulas-p ()
  "Whether the buffer is in a chat tool's dialect, where each statement is one line."
  (save-excursion
    (goto-char (point-min))
    (let ((case-fold-search t))
      (re-search-forward (rx bol (* blank) "dialect" (+ blank) (or "roll20" "foundry" "avrae")) nil t))))

(defun dice--levels (limit)
  "Return (START . LEVEL) for the lines up to LIMIT, last first.
Lines that start inside a comment are left out."
  (save-excursion
    (goto-char (point-min))
    (let ((frames (list (dice--frame 'program 0)))
          (case-fold-search t)
          (is-flat (dice--has-formulas-p))
          (level 0)
          (levels nil)
          (token t))
      (while (and token (<= (point) limit))
        (let* ((starts (dice--skip-to-token))
               (is-after-space (eq (char-before) ?\s))
               (own-line (and starts (save-excursion (skip-chars-backward " \t") (and (bolp) (point)))))
               (frame (car frames)))
          (setq token (and (not (eobp)) (dice--read-token)))
          (when (and starts (dice--breaks-before-p frame token))
            (dice--end-statement frame))
          (dolist (start (nreverse starts))
            (setq level (if (and (eql start own-line) (dice--closes-p frame token))
                            (1- (dice--frame-level frame))
                          (dice--inner-level frame)))
            (push (cons start (if is-flat 0 level)) levels))
          (if (and is-after-space (dice--begins-description-p frame token))
              (end-of-line)
            (setq frames (dice--take frames token level)))))
      levels)))

(defun dice-indent-line ()
  "Indent the current line as `dice fmt' would."
  (let ((level (alist-get (line-beginning-position) (dice--levels (line-beginning-position)))))
    (cond ((not level) 'noindent)
          ((> (current-column) (current-indentation))
           (save-excursion (indent-line-to (* level dice--indent-width))))
          (t (indent-line-to (* level dice--indent-width))))))

(defun dice-indent-region (start end)
  "Indent the lines from START to END as `dice fmt' would."
  (save-excursion
    (goto-char start)
    (let ((first (line-beginning-position)))
      ;; From the last line up, so that the positions still to come stay right.
      (pcase-dolist (`(,line . ,level) (dice--levels end))
        (goto-char line)
        (when (and (<= first line) (< line end) (not (eolp)))
          (indent-line-to (* level dice--indent-width)))))))

(provide 'dice-indent)
;;; dice-indent.el ends here
